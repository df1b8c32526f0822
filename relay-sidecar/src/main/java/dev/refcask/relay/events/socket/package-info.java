/** A read-only Nostr relay for the repositories' announcements and states (NIP-01, 11, 34, 42). */
@NullMarked
package dev.refcask.relay.events.socket;

import org.jspecify.annotations.NullMarked;
