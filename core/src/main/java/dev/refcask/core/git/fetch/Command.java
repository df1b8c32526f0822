package dev.refcask.core.git.fetch;

import dev.refcask.core.git.wire.PacketReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A request of protocol version 2. */
record Command(String name, List<String> arguments) {

  /** Empty for a lone flush, with which git checks its credentials before a large request. */
  static Optional<Command> read(PacketReader in) throws IOException {
    String name = null;
    PacketReader.Packet packet;
    while ((packet = in.next()) == PacketReader.Packet.LINE) {
      String line = in.line();
      if (line.startsWith("command=")) {
        name = line.substring("command=".length());
      } else if (line.startsWith("object-format=") && !line.equals("object-format=sha1")) {
        throw new FetchRefusedException("this server stores SHA-1 repositories only, not " + line);
      }
    }
    var arguments = new ArrayList<String>();
    if (packet == PacketReader.Packet.DELIMITER) {
      in.linesUntilFlush(arguments::add);
    } else if (packet == PacketReader.Packet.END) {
      throw PacketReader.malformed("it ends early");
    }
    return Optional.ofNullable(name).map(command -> new Command(command, arguments));
  }
}
