/*
 * absent -> live <-> deleted -> purged -> live, as a new incarnation.
 *
 * Each of these waits until its request makes sense, since one that is refused at once changes
 * nothing. Every attempt looks at the state again.
 */

#if CREATORS
#define vacant(repo) (repo.state == Absent || repo.state == Purged)

inline decideCreation() {
  writes = vacant(seen);
  draft.state = Live;
  draft.incarnation = seen.incarnation + writes
}

/* The new repository receives an LFS object straight away. */
inline storeLargeFile() {
  scratch = (outcome == Published -> only(draft.incarnation) : 0);
  storedLargeFiles = storedLargeFiles | scratch;
  promisedLargeFiles = promisedLargeFiles | scratch
}

proctype Creator() {
  WRITER;
  atomic { vacant(current); request[me].kind = Create }
  publish(decideCreation, storeLargeFile)
}
#endif

/* A deleted manifest still names its refs and packs, which keeps them from the collector. */
#if DELETERS
inline decideDeletion() { writes = seen.state == Live; draft.state = Deleted }

proctype Deleter() {
  WRITER;
  atomic { current.state == Live; request[me].kind = Delete }
  publish(decideDeletion, nothingMore)
}
#endif

#if UNDELETERS
inline decideUndeletion() { writes = seen.state == Deleted; draft.state = Live }

proctype Undeleter() {
  WRITER;
  atomic { current.state == Deleted; request[me].kind = Undelete }
  publish(decideUndeletion, nothingMore)
}
#endif

/* A purge is a collection whose manifest names nothing and is its own floor. */
#if PURGERS
inline decidePurge() {
  d_step {
    writes = seen.state == Deleted || seeded(PurgeChecksStateOnce) && retrying;
    for (r : 0 .. REFS - 1) { draft.refs[r] = Nothing }
    draft.state = Purged; draft.packs = 0; draft.head = 0; draft.token = false;
    draft.epoch++;
    draft.floor = draft.sequence;
    storedPacks = (writes && seeded(PurgeSweepsFirst) -> 0 : storedPacks)
  }
}

proctype Purger() {
  SWEEPER;
  atomic { current.state == Deleted; request[me].kind = Purge }
  publish(decidePurge, nothingMore);
  sweep()
}
#endif
