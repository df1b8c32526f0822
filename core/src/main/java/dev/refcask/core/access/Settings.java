package dev.refcask.core.access;

import dev.refcask.core.manifest.Change;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Everything about a repository but its content. Published under the same pointer as its refs. */
public record Settings(List<Token> tokens, boolean publicRead, @Nullable ManagedBy managedBy) {
  public static final Settings DEFAULT = new Settings(List.of(), false, null);

  public Settings {
    tokens = List.copyOf(tokens);
  }

  /** A copy with the changes that {@code edit} makes. */
  public Settings edit(Consumer<Editor> edit) {
    var editor = new Editor(this);
    edit.accept(editor);
    return editor.build();
  }

  /** A mutable copy of the settings. */
  public static final class Editor {
    public final List<Token> tokens;
    public boolean publicRead;
    public @Nullable ManagedBy managedBy;

    private Editor(Settings from) {
      tokens = new ArrayList<>(from.tokens);
      publicRead = from.publicRead;
      managedBy = from.managedBy;
    }

    private Settings build() {
      return new Settings(tokens, publicRead, managedBy);
    }
  }

  /** What the audit log says of the step from these settings to {@code next}. */
  public List<Change.Edit> editsTo(Settings next) {
    Map<String, String> before = describe();
    Map<String, String> after = next.describe();
    return Stream.concat(before.keySet().stream(), after.keySet().stream())
        .distinct()
        .sorted()
        .filter(name -> !Objects.equals(before.get(name), after.get(name)))
        .map(name -> Change.Edit.of(name, before.get(name), after.get(name)))
        .toList();
  }

  /** Each setting by name, without any secret. */
  private Map<String, String> describe() {
    var values = new HashMap<String, String>();
    tokens.forEach(token -> values.put("token " + token.id(), token.role().toString()));
    values.put("public", Boolean.toString(publicRead));
    if (managedBy != null) {
      values.put("managed by", managedBy.resource());
    }
    return values;
  }
}
