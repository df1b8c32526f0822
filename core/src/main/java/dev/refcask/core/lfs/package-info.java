/** Git LFS without the HTTP: large objects beside a repository's packs, and file locks. */
@NullMarked
package dev.refcask.core.lfs;

import org.jspecify.annotations.NullMarked;
