/** What the controllers and the webhook share: names, conditions, and the relay's container. */
@NullMarked
package dev.refcask.operator.common;

import org.jspecify.annotations.NullMarked;
