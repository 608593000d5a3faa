#pragma once

#include "core/analysis/occupancy/target_table.h"

#include <QWidget>

namespace kp::ui {

class Label;

/// Registers, shared memory, local memory and spills as large numbers, each over its change since the last build.
class FigureRow : public QWidget {
    Q_OBJECT

public:
    FigureRow();

    /// An estimate is greyed, since it is that of another target.
    void display(const ResourceRow& row, const std::optional<ResourceRow>& former, bool isEstimate);

private:
    struct Figure {
        Label* number = nullptr;
        Label* unit = nullptr;
        Label* change = nullptr;
        QString scope; ///< Stands in for a change where there is none.
    };

    std::array<Figure, 4> m_figures;
};

/// "▲ 4" or "▼ 4", in the colour of a loss or a gain; `otherwise` for no change.
void showChange(Label& label, std::int64_t difference, const QString& amount, bool isMoreBetter,
                const QString& otherwise = {});

} // namespace kp::ui
