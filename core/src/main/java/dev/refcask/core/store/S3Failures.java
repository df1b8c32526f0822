package dev.refcask.core.store;

import dev.refcask.core.store.StoreException.Kind;
import java.security.cert.CertificateException;
import java.util.Objects;
import java.util.Set;
import javax.net.ssl.SSLPeerUnverifiedException;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/** What a failed S3 request means. */
final class S3Failures {
  private static final Set<Integer> PASSING_STATUSES = Set.of(408, 409, 429, 499);
  private static final Set<String> PASSING_CODES = Set.of("RequestTimeout", "IncompleteBody");
  private static final Set<String> SETUP_CODES =
      Set.of(
          "AuthorizationHeaderMalformed",
          "ExpiredToken",
          "InvalidBucketName",
          "InvalidRegion",
          "InvalidToken");

  private S3Failures() {}

  /** The credential chain found nothing, so no request was sent. */
  static final class NoCredentials extends RuntimeException {
    NoCredentials(Throwable cause) {
      super(cause);
    }
  }

  /** Only this code says so: a bare 404 may be about the bucket, or come from a proxy. */
  static boolean keyIsAbsent(RuntimeException failure) {
    return code(failure).equals("NoSuchKey");
  }

  /** Judges a conditional write, or throws if the store refused it for good. */
  static WriteOutcome outcome(String key, RuntimeException failure) {
    int status = status(failure);
    if (status == 412) {
      return new WriteOutcome.PreconditionFailed();
    }
    StoreException translated = translate(key, failure);
    if (translated.kind() != Kind.UNAVAILABLE) {
      throw translated;
    }
    return status == 409 || status == 429
        ? new WriteOutcome.SendAgain(describe(failure))
        : new WriteOutcome.Unknown(describe(failure));
  }

  static StoreException translate(String key, RuntimeException failure) {
    return failure instanceof StoreException translated
        ? translated
        : new StoreException(kind(failure), key, describe(failure), failure);
  }

  private static Kind kind(RuntimeException failure) {
    if (!(failure instanceof AwsServiceException)) {
      return failure instanceof NoCredentials || isUntrusted(failure)
          ? Kind.MISCONFIGURED
          : Kind.UNAVAILABLE;
    }
    int status = status(failure);
    String code = code(failure);
    if (status / 100 == 2
        || (status >= 500 && status != 501)
        || PASSING_STATUSES.contains(status)
        || PASSING_CODES.contains(code)) {
      return Kind.UNAVAILABLE;
    }
    boolean wrongPlace =
        status / 100 == 3 || (status == 404 && (code.isEmpty() || code.equals("NoSuchBucket")));
    return wrongPlace || status == 401 || status == 403 || SETUP_CODES.contains(code)
        ? Kind.MISCONFIGURED
        : Kind.FAULTY;
  }

  private static boolean isUntrusted(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof CertificateException || cause instanceof SSLPeerUnverifiedException) {
        return true;
      }
    }
    return false;
  }

  private static String describe(RuntimeException failure) {
    if (failure instanceof NoCredentials) {
      return "no AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or check the"
          + " profile or the workload identity";
    }
    if (!(failure instanceof AwsServiceException answer)) {
      return "no answer from the store: " + Objects.requireNonNullElse(failure.getCause(), failure);
    }
    // The store's own message is left out, since some repeat the access key or the token in it.
    String text = ("the store answered " + answer.statusCode() + " " + code(answer)).strip();
    if (code(answer).equals("AccessDenied")) {
      text += " (check the policy, which also needs s3:ListBucket to read a missing key)";
    }
    var response = answer.awsErrorDetails().sdkHttpResponse();
    return text
        + response
            .firstMatchingHeader("x-amz-bucket-region")
            .map(region -> " (the bucket is in " + region + ")")
            .orElse("");
  }

  static int status(RuntimeException failure) {
    return failure instanceof AwsServiceException answer ? answer.statusCode() : 0;
  }

  static String code(RuntimeException failure) {
    return failure instanceof AwsServiceException answer
        ? Objects.requireNonNullElse(answer.awsErrorDetails().errorCode(), "")
        : "";
  }
}
