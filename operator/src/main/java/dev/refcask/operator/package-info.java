/** Starts the operator: its configuration, its controllers and its listeners. */
@NullMarked
package dev.refcask.operator;

import org.jspecify.annotations.NullMarked;
