/* Compaction builds its pack from one snapshot, and publishes against a later one. */

#if MERGERS
inline decideMerge() {
  d_step {
    writes = seen.state == Live && (within(inputs, seen.packs) || seeded(MergeIgnoresInputs));
    draft.packs = (seeded(MergeKeepsOldList) -> 0 : seen.packs & ~inputs);
    addPack(contents(inputs))
  }
}

/* Replaces the packs that were listed when it began by their union. */
proctype Merger() {
  WRITER;
  int inputs;
  atomic { current.packs != 0; request[me].kind = Housekeeping; inputs = current.packs }
  publish(decideMerge, nothingMore)
}
#endif

#if REPACKERS
#define lacking (reachable(seen) & ~repacked)

inline decideRepack() {
  d_step {
    writes = seen.state == Live && (seen.incarnation == life || seeded(IgnoresIncarnation));
    draft.packs = 0;
    addPack(repacked);
    addPack((seeded(RepackSkipsCatchUp) -> Nothing : lacking))
  }
}

inline reportRepack() { witness(CatchUpPack, outcome == Published && lacking != Nothing) }

/* Replaces every pack by the closure of the refs that it began with, and what later refs lack. */
proctype Repacker() {
  WRITER;
  byte repacked, life;
  atomic {
    current.state == Live;
    request[me].kind = Housekeeping;
    repacked = reachable(current); life = current.incarnation
  }
  publish(decideRepack, reportRepack)
}
#endif
