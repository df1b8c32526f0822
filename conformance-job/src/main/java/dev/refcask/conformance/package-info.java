/** The probe: tries on a store everything that the protocol assumes of it. */
@NullMarked
package dev.refcask.conformance;

import org.jspecify.annotations.NullMarked;
