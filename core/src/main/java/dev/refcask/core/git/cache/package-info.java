/** Local bytes: scratch space and bounded caches. Losing any of it costs time only. */
@NullMarked
package dev.refcask.core.git.cache;

import org.jspecify.annotations.NullMarked;
