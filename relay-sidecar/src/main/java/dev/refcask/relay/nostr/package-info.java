/** Nostr's keys, events and attestations. It knows nothing of HTTP or of repositories. */
@NullMarked
package dev.refcask.relay.nostr;

import org.jspecify.annotations.NullMarked;
