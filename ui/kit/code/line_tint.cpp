#include "ui/kit/code/line_tint.h"

#include "ui/kit/theme/theme.h"

namespace kp::ui {

QColor tintColor(int tint, bool isLinked) {
    return translucent(tintBarColor(tint), isLinked ? 0.22F : 0.08F);
}

QColor tintBarColor(int tint) {
    // Neighbours differ in hue, and none is the red of an error.
    constexpr std::array<std::size_t, 6> series{1, 0, 4, 11, 9, 3};
    return theme().series.at(series.at(static_cast<std::size_t>(tint) % series.size()));
}

} // namespace kp::ui
