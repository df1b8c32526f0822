package dev.refcask.crds;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.crd.generator.annotation.SchemaFrom;

/** A store configuration that passed the probe. */
public record AdmittedStore(
    @JsonPropertyDescription("Identifies the settings and the credentials that were probed.")
        String fingerprint,
    @JsonPropertyDescription("How the store wants ETags in If-Match: quoted or unquoted.")
        String etagForm,
    @SchemaFrom(
            type = ObjectNode.class) // A record of the past: the rules of the spec do not apply.
        @JsonPropertyDescription("spec.s3 as it was probed.")
        S3Spec s3) {}
