/** The admission webhook that adds a relay to a pod. */
@NullMarked
package dev.refcask.operator.sidecar;

import org.jspecify.annotations.NullMarked;
