/**
 * Git's pack format: reading a pack as it arrives, checking it, completing it, and joining packs.
 */
@NullMarked
package dev.refcask.core.git.pack;

import org.jspecify.annotations.NullMarked;
