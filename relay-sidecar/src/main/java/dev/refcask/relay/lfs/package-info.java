/** Git LFS over HTTP: the batch API, the basic transfer, and the locking API. */
@NullMarked
package dev.refcask.relay.lfs;

import org.jspecify.annotations.NullMarked;
