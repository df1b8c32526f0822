package dev.refcask.core.git.push;

import static org.eclipse.jgit.lib.Constants.OBJ_BLOB;

import dev.refcask.core.git.pack.Links;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectLoader;
import org.eclipse.jgit.lib.ObjectReader;

/** Finds the objects of a pack that reach a missing one, in time linear in the pack. */
final class BrokenLinks {
  private BrokenLinks() {}

  private record Visit(ObjectId id, Iterator<ObjectId> links) {}

  /** For each such object below {@code tips}, one of the missing objects that it reaches. */
  static Map<ObjectId, ObjectId> find(
      List<ObjectId> tips, Predicate<ObjectId> inPack, Set<ObjectId> missing, ObjectReader reader)
      throws IOException {
    var broken = new HashMap<ObjectId, ObjectId>();
    var seen = new HashSet<ObjectId>();
    var path = new ArrayDeque<Visit>();
    for (ObjectId tip : tips) {
      if (seen.add(tip)) {
        path.push(visit(tip, reader));
      }
      while (!path.isEmpty()) {
        if (!path.element().links().hasNext()) {
          path.pop();
          continue;
        }
        ObjectId link = path.element().links().next();
        ObjectId lacked = missing.contains(link) ? link : broken.get(link);
        if (lacked != null) {
          path.forEach(above -> broken.put(above.id(), lacked));
          path.clear();
        } else if (inPack.test(link) && seen.add(link)) {
          path.push(visit(link, reader));
        }
      }
    }
    return broken;
  }

  private static Visit visit(ObjectId id, ObjectReader reader) throws IOException {
    ObjectLoader object = reader.open(id);
    var links = new ArrayList<ObjectId>();
    if (object.getType() != OBJ_BLOB) {
      Links.of(
          object.getType(), object.getCachedBytes(Integer.MAX_VALUE), (link, _) -> links.add(link));
    }
    return new Visit(id, links.iterator());
  }
}
