/**
 * A snapshot's objects, through the pack cache. The one place that extends JGit's storage classes.
 */
@NullMarked
package dev.refcask.core.git.objects;

import org.jspecify.annotations.NullMarked;
