/* A relay receives a batch of pushes, decides them in order, and publishes them with one swap. */

#define nth(i)  push[me * BATCH + (i)]
#define this    nth(n)

inline pickId(id) {
  if
  :: id = Nothing
  :: pick(id, OBJECTS)
  fi
}

inline receive(it) {
  for (ref : 0 .. REFS - 1) {
    if
    :: it.named = it.named | only(ref);
       pickId(it.to[ref]);
       if
       :: STALE -> pickId(it.from[ref])
       :: else -> it.from[ref] = current.refs[ref]
       fi;
       printf("writer %d is asked: ref %d from %d to %d\n", me, ref, it.from[ref], it.to[ref])
    :: skip
    fi
  }
  if
  :: ANY_PACK -> it.pack = Nothing
  :: ANY_PACK -> pick(it.pack, OBJECTS)
  :: ANY_PACK -> it.pack = OBJECTS
  :: else -> it.pack = closure(it.to[0] | it.to[REFS - 1]) & ~reachable(current)
  fi;
  if
  :: ROUGH -> it.breaksOff = true
  :: ROUGH -> it.wantsNoReport = true
  :: skip
  fi;
  pick(it.caller, CALLERS);
  it.incarnation = current.incarnation
}

hidden byte accepted, available, joined;

#define admitted \
  ((seen.state == Live || seeded(WritesToDeleted)) \
   && (seen.incarnation == this.incarnation || seeded(IgnoresIncarnation)) \
   && (authorized(this, seen) || seeded(NoPolicy) || seeded(RetrySkipsPolicy) && retrying))

#define oldIdMatches \
  (this.from[r] == (seeded(BatchHidesPredecessors) -> seen.refs[r] : draft.refs[r]) \
   || seeded(RetrySkipsOldIds) && retrying)

#define connected \
  (within(closure(this.to[r]), available) \
   || seeded(NoConnectivity) || seeded(RetrySkipsConnectivity) && retrying \
   || seeded(TrustsStoredObjects) && within(this.to[r], contents(seen.packs)))

/* Two seeded errors: the decision to publish is read off git's status report. */
#define reportsOk (!this.wantsNoReport && accepted != 0)
#define reportsNg (!this.wantsNoReport && accepted != this.named)
#define byReport  (seeded(OriginalRule) || seeded(ReportRule))
#define looksFine (!this.breaksOff && (!reportsNg || seeded(ReportRule) && reportsOk))

inline decidePush() {
  available = this.pack | reachable(draft) | (seeded(BatchSeesRefusedPacks) -> nth(0).pack : 0);
  accepted = 0;
  for (r : 0 .. REFS - 1) {
    if
    :: admitted && has(this.named, r) && oldIdMatches && connected -> accepted = accepted | only(r)
    :: else
    fi
  }
  draft.changes[n] = (this.breaksOff && !byReport -> Failed : accepted);
  if
  :: (byReport -> looksFine : movesAny(this, draft.changes[n])) ->
     for (r : 0 .. REFS - 1) {
       draft.refs[r] = (has(accepted, r) -> this.to[r] : draft.refs[r]);
       /* Its pack is kept only if a ref moves to a commit that was sent. */
       joined = joined | (moves(this, accepted, r) && this.to[r] & this.pack -> this.pack : 0)
     }
     draft.head = (seeded(LeavesHeadUnborn) -> draft.head : headAfter(draft, this, accepted));
     draft.head = (seeded(RepointsHead) && draft.refs[draft.head] == Nothing
                   && draft.refs[otherRef(draft.head)] != Nothing -> otherRef(draft.head) : draft.head);
     writes = true
  :: else
  fi
}

inline decideBatch() {
  d_step {
    joined = Nothing;
    for (n : 0 .. BATCH - 1) { decidePush() }
    draft.packs = (seeded(DropsInheritedPacks) -> 0 : draft.packs);
    addPack(joined)
  }
}

#define reported (outcome == Published || outcome == Unchanged)

inline reportBatch() {
  for (n : 0 .. BATCH - 1) {
    answerPush(this, outcome, draft.changes[n]);
    require(NoSilentDrop,
            implies(reported && movesAny(this, draft.changes[n]), wasPublished(digest)));
    witness(RelayedOk, outcome == Unchanged && draft.changes[n] == this.named && this.named != 0);
    witness(PartialPush, outcome == Published && this.named == 3 && draft.changes[n] == 1)
  }
  witness(DefaultBranchDeleted, outcome == Published && draft.refs[draft.head] == Nothing
                                && reachable(draft) != Nothing);
  witness(SecondAttemptLands, outcome == Published && retrying);
  witness(AttemptsRunOut, outcome == Conflict && retrying);
  witness(CachedObservationLands, outcome == Published && reused);
  witness(BatchNetsToNothing, outcome == Published && draft.refs[0] == seen.refs[0]);
  witness(RevokedBetweenAttempts, outcome == Unchanged && retrying && !seen.token)
}

proctype Relay() {
  WRITER;
  byte i, ref;
  atomic {
    current.state == Live;
    request[me].kind = Push;
    for (i : 0 .. BATCH - 1) { receive(nth(i)) }
    d_step { noteIdleVerdicts(); skip }
  }
  publish(decideBatch, reportBatch)
}
