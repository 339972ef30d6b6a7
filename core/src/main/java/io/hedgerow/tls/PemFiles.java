package io.hedgerow.tls;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Settings that are made from PEM files, and made again when the files change, so that certificates can be renewed
 * without a restart. The files' content is compared, since a renewal need not change their times. Thread-safe.
 */
public final class PemFiles<T> {
    /** Makes settings of the files, which come in the order of their paths. */
    public interface Reader<T> {
        /** Throws if the files are unusable, for example because the key is not the certificate's. */
        T read(List<Pem> files) throws IOException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(PemFiles.class);

    private final List<Path> paths;
    private final Reader<T> reader;
    private List<Pem> loaded;
    private T settings;
    private String lastComplaint = "";

    /** Reads the files, which must be usable now. The log names the first of them when they are renewed. */
    public PemFiles(List<Path> paths, Reader<T> reader) throws IOException {
        this.paths = List.copyOf(paths);
        this.reader = reader;
        loaded = readFiles();
        settings = reader.read(loaded);
    }

    /**
     * Reads the files again, and returns the settings that they describe. Files that are unusable, as they are halfway
     * through a renewal, leave the previous settings in force.
     */
    public synchronized T current() {
        try {
            List<Pem> files = readFiles();
            if (!files.equals(loaded)) {
                settings = reader.read(files);
                loaded = files;
                LOG.info("Reloaded the TLS file {}", paths.get(0));
            }
            lastComplaint = "";
        } catch (IOException e) {
            String complaint = String.valueOf(e.getMessage());
            if (!complaint.equals(lastComplaint)) LOG.warn("Keeping the previous TLS files: {}", complaint);
            lastComplaint = complaint;
        }
        return settings;
    }

    private List<Pem> readFiles() throws IOException {
        List<Pem> files = new ArrayList<>();
        for (Path path : paths) files.add(Pem.read(path));
        return files;
    }
}
