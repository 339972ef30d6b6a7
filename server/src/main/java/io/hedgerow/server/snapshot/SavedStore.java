package io.hedgerow.server.snapshot;

import io.hedgerow.server.proto.AuthState;
import io.hedgerow.server.proto.KeyValue;
import io.hedgerow.server.proto.Part;
import java.io.IOException;
import java.util.List;

/** What a snapshot file holds, less its history. */
public interface SavedStore {
    /** Takes the leases, and then the newest version of every key. */
    interface Sink {
        void add(Part.Lease lease) throws IOException;

        void add(KeyValue entry) throws IOException;
    }

    long revision();

    AuthState auth();

    /** Sentences on what is unusual about the file, though it can be loaded. */
    List<String> warnings();

    void copyTo(Sink sink) throws IOException;
}
