package dev.refcask.e2e.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The fuzz targets under seeded mutations, quick enough for every build. */
class MutatedInputTest {
  private static final int INPUTS = 1500;

  @ParameterizedTest
  @EnumSource
  void anyInputIsAcceptedOrClearlyRefused(Target target) {
    var random = new Random(target.name().hashCode());
    for (int i = 0; i < INPUTS; i++) {
      byte[] input = mutate(target.valid, random);
      assertThatCode(() -> target.parser.accept(input))
          .as(() -> HexFormat.of().formatHex(input))
          .doesNotThrowAnyException();
    }
  }

  private static byte[] mutate(byte[] valid, Random random) {
    var text = new StringBuilder(new String(valid, ISO_8859_1));
    for (int edits = 1 + random.nextInt(3); edits > 0 && !text.isEmpty(); edits--) {
      int at = random.nextInt(text.length());
      int end = Math.min(text.length(), at + 1 + random.nextInt(12));
      switch (random.nextInt(6)) {
        case 0 -> text.setLength(at);
        case 1 -> text.delete(at, end);
        case 2 -> text.insert(random.nextInt(text.length()), text.substring(at, end));
        case 3 -> text.setCharAt(at, (char) random.nextInt(256));
        default -> text.setCharAt(at, text.charAt(random.nextInt(text.length())));
      }
    }
    return text.toString().getBytes(ISO_8859_1);
  }
}
