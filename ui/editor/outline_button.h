#pragma once

#include "ui/kit/picker/row_list.h"

#include <QAbstractButton>

namespace kp::ui {

class EditorPane;
class NameIndex;
class Picker;

/// Names the function that the cursor is in, and opens the outline beneath itself.
class OutlineButton : public QAbstractButton {
    Q_OBJECT

public:
    OutlineButton(EditorPane& pane, NameIndex& index);

    /// Under headings: kernels, device functions, and then the rest. The current file's come first, then its headers'.
    std::vector<ListRow> rows() const;
    void open();

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void followCursor();

    EditorPane& m_pane;
    NameIndex& m_index;
    Picker* m_picker;
    std::vector<ListRow> m_rows; ///< As they were when it opened.
    std::optional<language::Name> m_current;
};

} // namespace kp::ui
