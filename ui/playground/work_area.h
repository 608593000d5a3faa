#pragma once

#include <QSplitter>

namespace kp::ui {

/// The code, with the forms beside it and the results beneath. Some results need more room than others, so they
/// can spread under the forms, grow taller, or take the whole area.
class WorkArea : public QSplitter {
public:
    WorkArea(QWidget* editor, QWidget* assembly, QWidget* results, QWidget* forms);

    /// Keeps their height, so that their tabs stay under the pointer.
    void setResultsWide(bool isWide);
    /// Only ever makes them taller; the second undoes that.
    void growResults(int percent = 62);
    void restoreResultsHeight();
    void setResultsAlone(bool isAlone);

private:
    QSplitter& holder();
    void setResultsHeight(int height);

    QWidget* m_results;
    QSplitter* m_column;
    QSplitter* m_columns;
    std::optional<int> m_usualHeight;
};

} // namespace kp::ui
