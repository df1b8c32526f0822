/** A repository's life over HTTP, which docs/api.md describes, and the schedule of the sweep. */
@NullMarked
package dev.refcask.relay.maintenance;

import org.jspecify.annotations.NullMarked;
