#pragma once

#include "core/analysis/occupancy/form_shape.h"
#include "ui/kit/theme/theme.h"

#include <QWidget>

namespace kp::ui {

class Label;
class WarpSlots;

/// The occupancy as a number, as a picture of an SM's warp slots, and in words.
class OccupancyView : public QWidget {
    Q_OBJECT

public:
    OccupancyView();

    void display(const ResourceRow& row, const std::optional<ResourceRow>& former, const FormShape& form);

private:
    Label* m_percent;
    Label* m_change;
    Label* m_counts;
    Label* m_shape;
    WarpSlots* m_slots;
    Label* m_cause;
    Label* m_remedy;
};

} // namespace kp::ui
