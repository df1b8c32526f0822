/*
 * The specification: a database of refs in which every request takes effect in one step, at most
 * once, between its arrival and its answer. It knows no pointer, manifest or stored pack.
 *
 * It runs in lockstep with the protocol. When a swap lands, takeEffect() performs that writer's
 * request here, and properties.pml compares the two states. No other step of the protocol changes
 * either. Every answer is checked against what happened here.
 */

typedef Database {
  byte refs[REFS];
  byte head;
  byte incarnation;
  bool token;
  mtype:State state = Absent;
  byte received          /* the commits that clients have sent to this incarnation */
}
Database db;

mtype:Kind = { Push, SetHead, Revoke, Restore, Create, Delete, Undelete, Purge, Housekeeping }
mtype:Outcome = { Pending, Published, Unchanged, Conflict, Unavailable, Unknown }

typedef Request {
  mtype:Kind kind;
  byte argument;         /* SetHead: a ref. Restore: the digest of an earlier state */
  bool tookEffect;
  mtype:Outcome answer = Pending
}
Request request[WRITERS];

/* Credentials: the repository's token, a grant in the relay's configuration, or neither. */
#define Token 1
#define Grant 2
#define Stranger 4

/* A verdict is the set of refs that are reported ok, or Failed: an error, with no effect. */
#define Failed 4

typedef Commands {
  byte from[REFS];
  byte to[REFS];
  unsigned named : 2;        /* the refs that have a command */
  unsigned pack : 3;
  unsigned caller : 3;
  unsigned incarnation : 2;  /* the one that admitted it; 0 until the push arrives */
  unsigned breaksOff : 1;
  unsigned wantsNoReport : 1;
  unsigned verdict : 3;      /* what it got when it took effect */
  unsigned idleVerdicts : 5  /* the verdicts that, at some time since it arrived, changed nothing */
}
#if RELAYS
Commands push[RELAYS * BATCH];
#else
Commands push[1];
#endif

#define authorized(it, repo) (it.caller == Grant || it.caller == Token && repo.token)
#define moves(it, refs, ref) (has(refs, ref) && it.from[ref] != it.to[ref])
#define movesAny(it, refs)   (moves(it, refs, 0) || moves(it, refs, REFS - 1))

hidden byte due;

/* The verdict that is due to a push now. */
inline judge(it) {
  due = 0;
  for (r : 0 .. REFS - 1) {
    due = due | (db.state == Live && db.incarnation == it.incarnation && authorized(it, db)
                 && has(it.named, r) && it.from[r] == db.refs[r]
                 && within(closure(it.to[r]), it.pack | reachable(db)) -> only(r) : 0)
  }
}

inline applyPush(it) {
  judge(it);
  it.verdict = due;
  for (r : 0 .. REFS - 1) { db.refs[r] = (has(due, r) -> it.to[r] : db.refs[r]) }
  db.received = db.received | it.pack;
  db.head = headAfter(db, it, due)
}

/* A push that changes nothing may take effect at any moment while it waits. */
inline noteIdleVerdicts() {
  for (p : 0 .. RELAYS * BATCH - 1) {
    if
    :: push[p].incarnation != 0 && request[p / BATCH].answer == Pending ->
       judge(push[p]);
       push[p].idleVerdicts = push[p].idleVerdicts | (movesAny(push[p], due) -> 0 : only(due))
    :: else
    fi
  }
}

inline transition(before, after) {
  require(Refines, before);
  db.state = after
}

/* The protocol has one choice here: any push of a batch may end in an error. */
inline takeEffect(w) {
  require(Refines, !request[w].tookEffect);
  require(Refines, request[w].answer == Pending || request[w].answer == Unknown);
  request[w].tookEffect = true;
  if
  :: request[w].kind == Push ->
     for (n : 0 .. BATCH - 1) {
       if
       :: current.changes[n] == Failed -> push[w * BATCH + n].verdict = Failed
       :: else -> applyPush(push[w * BATCH + n])
       fi
     }
  :: request[w].kind == SetHead ->
     require(Refines, db.state == Live && db.refs[request[w].argument] != Nothing);
     db.head = request[w].argument
  :: request[w].kind == Revoke -> db.token = false
  :: request[w].kind == Restore ->
     /* A published manifest stands for the state that this database was in at the time. */
     require(Refines, db.state == Live && wasPublished(request[w].argument)
                      && manifest[request[w].argument].incarnation == db.incarnation);
     for (r : 0 .. REFS - 1) { db.refs[r] = manifest[request[w].argument].refs[r] }
     db.head = manifest[request[w].argument].head
  :: request[w].kind == Create ->
     transition(db.state == Absent || db.state == Purged, Live);
     db.incarnation++
  :: request[w].kind == Delete -> transition(db.state == Live, Deleted)
  :: request[w].kind == Undelete -> transition(db.state == Deleted, Live)
  :: request[w].kind == Purge ->
     transition(db.state == Deleted, Purged);
     for (r : 0 .. REFS - 1) { db.refs[r] = Nothing }
     db.head = 0; db.token = false; db.received = Nothing
  :: request[w].kind == Housekeeping
  fi;
  noteIdleVerdicts()
}

/* Only Unknown leaves open whether the request has taken effect, or will. */
inline answerRequest(w, given) {
  printf("writer %d answers: %e\n", w, given);
  require(Refines, given == Unknown || request[w].tookEffect == (given == Published));
  request[w].answer = given
}

inline answerPush(it, given, told) {
  require(Refines, implies(given == Published, told == it.verdict));
  require(Refines, implies(given == Unchanged, told == Failed || has(it.idleVerdicts, told)));
  it.idleVerdicts = 0
}
