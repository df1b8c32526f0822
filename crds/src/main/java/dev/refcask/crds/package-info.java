/**
 * The Kubernetes API of refcask. The API server fills in every {@code @Default}, so those fields
 * are never null in a resource that came from it. Fields of list items have no defaults, because
 * GitOps tools would report them as drift.
 */
@NullMarked
package dev.refcask.crds;

import org.jspecify.annotations.NullMarked;
