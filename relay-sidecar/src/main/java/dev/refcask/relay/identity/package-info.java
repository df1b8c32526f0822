/** Checks signed credentials, and keeps the grants and bans that span repositories. */
@NullMarked
package dev.refcask.relay.identity;

import org.jspecify.annotations.NullMarked;
