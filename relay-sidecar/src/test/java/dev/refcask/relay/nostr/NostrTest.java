package dev.refcask.relay.nostr;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.refcask.testing.NostrTools;
import java.util.Base64;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NostrTest {
  private static final NostrKey OWNER = NostrKey.parse("%064x".formatted(1));
  private static final NostrKey AGENT = NostrKey.parse("%064x".formatted(2));

  /** The vector in Buzz's NIP-OA. */
  private static final String ATTESTED =
      """
      {"id":"d892a65e7677e0554ebb70ee16deeb6a0727dba46450fb4bc001291d7bff971b",
       "pubkey":"c6047f9441ed7d6d3045406e95c07cd85c778e4b8cef3ca7abac09b95c709ee5",
       "created_at":1713956400,"kind":1,"content":"owner-attested agent event",
       "tags":[["auth","79be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798",
         "kind=1&created_at<1713957000",
         "8b7df2575caf0a108374f8471722b233c53f9ff827a8b0f91861966c3b9dd5cb\
      2e189eae9f49d72187674c2f5bd244145e10ff86c9f257ffe65a1ee5f108b369"]],
       "sig":"7fd38992b70b5e9e113644e51b4c8ee2227f3bdd402b1855f8786c0600394ab3\
      ec2621742a7bad0b0000b93d4d1ae6e39525f286a3c1029f43f46c3359a6c76f"}
      """;

  @Test
  void theNipOaVectorHolds() {
    NostrEvent event = NostrEvent.parse(ATTESTED);

    assertThat(event.verify()).isTrue();
    assertThat(event.pubkey()).isEqualTo(AGENT.publicKey());
    assertThat(Attestation.verify(event.tags().getFirst(), event))
        .isEqualTo(new Attestation(OWNER.publicKey(), true, OptionalLong.of(1713957000)));
  }

  @ParameterizedTest
  @CsvSource({"owner-attested, Owner-attested", "d892, d893", "7fd3, 7fd4", "7fd3, 7FD3"})
  void anAlteredEventDoesNotVerify(String from, String to) {
    assertThat(NostrEvent.parse(ATTESTED.replace(from, to)).verify()).isFalse();
  }

  @Test
  void aKeyThatIsNotOnTheCurveVerifiesNothing() {
    String key = "f".repeat(64);
    String id = NostrEvent.idOf(key, 1, 1, List.of(), "").hex();

    assertThat(new NostrEvent(id, key, 1, 1, List.of(), "", "0".repeat(128)).verify()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "null", "[]", "{}", "{\"tags\":[null]}"})
  void whatIsNotAnEventIsRefused(String json) {
    assertThatIllegalArgumentException().isThrownBy(() -> NostrEvent.parse(json));
  }

  @ParameterizedTest
  @CsvSource({
    "kind=1&,                          malformed",
    "kind=01,                          malformed",
    "kind=65536,                       malformed",
    "'kind=1 ',                        malformed",
    "created_at<4294967296,            malformed",
    "content=1,                        malformed",
    "created_at<100,                   expired",
    "created_at>100,                   not valid yet",
    "created_at<200&created_at<50,     expired",
  })
  void anAttestationHoldsOnlyIfEveryConditionDoes(String conditions, String fault) {
    List<String> tag = Attestation.sign(OWNER, AGENT.publicKey(), conditions);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Attestation.verify(tag, AGENT.sign(100, 1, List.of(), "")))
        .withMessageContaining(fault);
  }

  @Test
  void anAttestationServesOnlyTheAgentThatItsOwnerNamed() {
    NostrEvent event = AGENT.sign(100, 1, List.of(), "");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Attestation.verify(Attestation.sign(OWNER, "a".repeat(64), ""), event));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Attestation.verify(Attestation.sign(AGENT, event.pubkey(), ""), event));
  }

  /** The example in NIP-19. */
  @Test
  void anNsecIsReadAndNeverShown() {
    var key = NostrKey.parse("nsec1vl029mgpspedva04g90vltkh6fvh240zqtv9k0t9af8935ke9laqsnlfe5\n");

    assertThat(key)
        .hasToString(
            "the secret key of 7e7e9c42a91bfef19fa929e5fda1b72e0ebc1a4c1141673e2794234d86addf4e");
  }

  @Test
  void nostrToolsVerifiesWhatWeSignWhateverTheText() {
    String text = "\"\\/\n\r\t\b\f\u0000\u001b\u007f\u2028 é 😀";
    String json = AGENT.sign(100, 1, List.of(List.of("t", text)), text).toJson();

    assertThat(
            NostrTools.run(
                """
                import { verifyEvent } from 'nostr-tools/pure'
                console.log(verifyEvent(JSON.parse(Buffer.from(process.argv[1], 'base64'))))
                """,
                Base64.getEncoder().encodeToString(json.getBytes(UTF_8))))
        .isEqualTo("true");
  }
}
