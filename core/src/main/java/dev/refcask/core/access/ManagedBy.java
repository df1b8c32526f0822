package dev.refcask.core.access;

/** The Kubernetes resource that owns a repository's settings. */
public record ManagedBy(String resource, String namespaceUid) {}
