#pragma once

#include "core/source/language/names.h"

#include <QListView>

#include <functional>
#include <optional>

namespace kp::ui {

/// One line of a palette or of a list of completions.
struct ListRow {
    QString text;
    std::optional<language::NameKind> kind; ///< A name has a badge, and is set as code.
    QString detail;                         ///< Faint, after the text.
    QString note;                           ///< At the right edge.
    QString keys;                           ///< At the right edge, as key caps: "Ctrl+S".
    std::vector<int> matched;               ///< The letters of the text to stress.
    bool isHeading = false;
    bool isChecked = false;
    std::function<void()> act; ///< Without it the row is faint, and cannot be chosen.
};

/// A letter on a coloured square, in the middle of `area`.
void drawKindBadge(QPainter& painter, const QRect& area, language::NameKind kind);

/// Rows that are steered from outside, while the keyboard stays in a field or an editor.
class RowList : public QListView {
    Q_OBJECT

public:
    RowList(const QString& name, int rowHeight);

    /// The first that can be chosen becomes current.
    void setRows(std::vector<ListRow> rows);
    const std::vector<ListRow>& rows() const;
    /// Null where none can be chosen.
    const ListRow* currentRow() const;
    void setCurrentRow(int row);
    int heightFor(int mostRows) const;

    /// Follows Up, Down, Page Up and Page Down, and says whether the key was one of them.
    bool steer(int key);

Q_SIGNALS:
    void rowClicked();

private:
    class Model;
    void moveBy(int distance, bool wraps);

    Model* m_model;
    int m_rowHeight;
};

} // namespace kp::ui
