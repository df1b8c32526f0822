/** Git's wire protocols over a snapshot: no subprocess, no working copy. */
@NullMarked
package dev.refcask.core.git;

import org.jspecify.annotations.NullMarked;
