/** Turns a GitRepository into a repository in the bucket, and Secrets for its users. */
@NullMarked
package dev.refcask.operator.repository;

import org.jspecify.annotations.NullMarked;
