/** The refcask command. It parses and prints; the modules behind it decide. */
@NullMarked
package dev.refcask.cli;

import org.jspecify.annotations.NullMarked;
