/** Git's framing: packet lines and the side band. */
@NullMarked
package dev.refcask.core.git.wire;

import org.jspecify.annotations.NullMarked;
