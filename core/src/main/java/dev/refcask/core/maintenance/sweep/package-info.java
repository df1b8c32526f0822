/** The relays' round of all repositories, which keeps storage bounded with nobody's attention. */
@NullMarked
package dev.refcask.core.maintenance.sweep;

import org.jspecify.annotations.NullMarked;
