package dev.refcask.relay.nostr;

import dev.refcask.core.manifest.Digest;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.bouncycastle.crypto.params.ECPrivateKeyParameters;
import org.bouncycastle.crypto.params.ECPublicKeyParameters;
import org.bouncycastle.crypto.signers.BIP340Signer;

/** BIP-340 signatures over a digest, in the lower-case hexadecimal that Nostr uses. */
final class Schnorr {
  static final Pattern KEY = Pattern.compile("[0-9a-f]{64}");
  private static final Pattern SIGNATURE = Pattern.compile("[0-9a-f]{128}");
  private static final HexFormat HEX = HexFormat.of();

  private Schnorr() {}

  static String sign(ECPrivateKeyParameters key, Digest message) {
    var signer = new BIP340Signer();
    signer.init(true, key);
    return HEX.formatHex(fed(signer, message).generateSignature());
  }

  static boolean verify(String publicKey, Digest message, String signature) {
    if (!KEY.matcher(publicKey).matches() || !SIGNATURE.matcher(signature).matches()) {
      return false;
    }
    ECPublicKeyParameters key = BIP340Signer.decodePublicKey(HEX.parseHex(publicKey));
    if (key == null) {
      return false;
    }
    var verifier = new BIP340Signer();
    verifier.init(false, key);
    return fed(verifier, message).verifySignature(HEX.parseHex(signature));
  }

  private static BIP340Signer fed(BIP340Signer signer, Digest message) {
    byte[] bytes = HEX.parseHex(message.hex());
    signer.update(bytes, 0, bytes.length);
    return signer;
  }
}
