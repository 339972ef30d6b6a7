package io.hedgerow.lab.model;

import io.hedgerow.lab.report.Report;
import java.util.List;

/** One comparison of the model with measurements. */
interface Study {
    String file();

    /** The header, and then the figures. */
    List<List<?>> rows();

    /** How far the model was from the measurements, as a clause. */
    String finding();

    void present(Report report);
}
