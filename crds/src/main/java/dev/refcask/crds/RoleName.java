package dev.refcask.crds;

import com.fasterxml.jackson.annotation.JsonProperty;

/** A role, as resources spell it. */
public enum RoleName {
  @JsonProperty("reader")
  READER,
  @JsonProperty("writer")
  WRITER,
  @JsonProperty("admin")
  ADMIN,
  @JsonProperty("maintainer")
  MAINTAINER
}
