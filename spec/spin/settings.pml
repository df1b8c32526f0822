/* The default branch and the tokens change through the same pointer as the refs. */

#if SETTERS
inline decideHead() {
  draft.head = request[me].argument;
  writes = seen.state == Live && seen.refs[draft.head] != Nothing && seen.head != draft.head
}

proctype Setter() {
  WRITER;
  atomic { request[me].kind = SetHead; request[me].argument = otherRef(current.head) }
  publish(decideHead, nothingMore)
}
#endif

#if REVOKERS
inline decideRevocation() {
  request[me].kind = Revoke;
  draft.token = false;
  writes = seen.token
}

proctype Revoker() {
  WRITER;
  publish(decideRevocation, nothingMore)
}
#endif
