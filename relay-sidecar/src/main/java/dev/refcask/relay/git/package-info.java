/** Git's Smart HTTP. */
@NullMarked
package dev.refcask.relay.git;

import org.jspecify.annotations.NullMarked;
