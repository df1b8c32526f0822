package dev.refcask.e2e.bench;

import java.net.URI;

/** A repository on a host. The token is empty where the host asks for none. */
record Remote(String name, URI url, String token, boolean publicRead) {
  /** For stock git, which sends the token once it is challenged. */
  String urlWithToken() {
    return token.isEmpty()
        ? url.toString()
        : url.toString().replace("://", "://git:" + token + "@");
  }
}
