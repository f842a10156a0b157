#include "core/formats/reading.h"

bool reading_goes_on(const struct budget *budget, struct error *error) {
    return !budget_spent(budget) ||
           error_set(error, ERROR_TIME, "the time limit passed while the request was being read");
}

bool reading_has_room(double bytes, const char *what, struct error *error) {
    return bytes <= (double)MAX_PARSED_MIB * (1 << 20) ||
           error_set(
               error, ERROR_LIMIT,
               "%s would take more than the limit of %d MiB once parsed, which no flag raises",
               what, MAX_PARSED_MIB);
}

bool reading_takes_stops(const struct reading *reading, double stops, const char *what,
                         struct error *error) {
    return stops <= reading->max_stops ||
           error_set(error, ERROR_LIMIT,
                     "%s has more stops than the limit of %d; --max-stops raises it", what,
                     reading->max_stops);
}
