#pragma once

#include "core/cache/listing.h"
#include "ui/kit/widgets/surface.h"

class QComboBox;
class QLineEdit;
class QToolButton;

namespace kp::ui {

class CacheModel;
class Label;

/// Edits the model's query: search, state and grouping, with a chip for each condition that a chart has set.
class FilterBar : public Surface {
    Q_OBJECT

public:
    explicit FilterBar(CacheModel& model);

    QLineEdit* searchField() const { return m_search; }

private:
    void setGrouping(Grouping grouping);
    QToolButton* makeChip(const QString& name, const std::function<void(CacheFilter&)>& clear);
    void showQuery();
    void showAmount();

    CacheModel& m_model;
    QLineEdit* m_search;
    QComboBox* m_state;
    QComboBox* m_grouping;
    QToolButton* m_duplicates;
    Label* m_amount;
    QToolButton* m_toolChip;
    QToolButton* m_targetChip;
    QToolButton* m_ageChip;
    QToolButton* m_clear;
};

} // namespace kp::ui
