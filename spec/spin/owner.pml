/*
 * Deleting an owner, against a request that makes one of its repositories live. No pointer covers
 * both, so each side writes before it reads what the other writes, and at least one sees the other.
 *
 * A publication is one step here, which repository.pml justifies.
 */

#include "faults.pml"
#include "claims.pml"

property(NothingOutlivesOwner);  /* once both have finished, the repository is not live */
situation(RevivalUndone);        /* the deleter misses the repository, which then deletes itself */

mtype:State = { Absent, Live, Deleted, Purged }
mtype:State repository;
bool marker;

inline delete() { repository = (repository == Live -> Deleted : repository) }

proctype OwnerDeleter() {
  bool listed;
  marker = !seeded(ListsBeforeMarking);
  listed = repository != Absent;
  marker = true;
  if
  :: listed -> delete()
  :: else
  fi
}

/* Creation, undeletion, or a new incarnation of a purged name. */
proctype Reviver() {
  bool undeleting = repository == Deleted;
  if
  :: !marker ->
     repository = Live;
     if
     :: marker && !seeded(LooksOnlyBeforeSwap) && !(seeded(UndeleteSkipsMarker) && undeleting) ->
        atomic { witness(RevivalUndone, repository == Live); delete() }
     :: else
     fi
  :: else
  fi
}

init {
  atomic {
    startWatching();
    if
    :: repository = Absent
    :: repository = Deleted
    :: repository = Purged
    fi;
    run OwnerDeleter();
    run Reviver()
  }
  atomic { _nr_pr == 1; require(NothingOutlivesOwner, repository != Live) }
}
