package dev.refcask.core.git.pack;

import java.util.Map;
import java.util.Set;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectIdOwnerMap;
import org.eclipse.jgit.transport.PackedObjectInfo;

/**
 * A pack from a client, checked and made self-contained.
 *
 * @param sent the objects that the client sent, without the bases that were added to a thin pack
 * @param outsideLinks the type of each object that they link to and that was not sent
 * @param thinBases the type of each object that a delta was made from and that was not sent
 * @param gitmodules the blobs that a tree names {@code .gitmodules}; the caller checks them
 */
public record ReceivedPack(
    IndexedPack pack,
    ObjectIdOwnerMap<PackedObjectInfo> sent,
    Map<ObjectId, Integer> outsideLinks,
    Map<ObjectId, Integer> thinBases,
    Set<ObjectId> gitmodules) {}
