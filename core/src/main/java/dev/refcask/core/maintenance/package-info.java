/** What happens to a repository off the push path. Each change still goes through the pointer. */
@NullMarked
package dev.refcask.core.maintenance;

import org.jspecify.annotations.NullMarked;
