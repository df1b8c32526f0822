/*
 * Named assertions. A check watches every property, or with WATCH=Name one property or witness.
 * Each name is a variable that says whether it is watched, so Spin prints it when it fails.
 */

hidden byte holds;

#define require(Property, condition) holds = (condition); assert(!Property || holds)

/* A witness is a state that must be reachable: the check passes when Spin finds it. */
#define witness(Witness, condition)  require(Witness, !(condition))

#ifdef WATCH
#define property(Name) hidden byte Name = 0
#define startWatching() WATCH = true
#else
#define property(Name) hidden byte Name = 1
#define startWatching() skip
#endif
#define situation(Name) hidden byte Name = 0
