#pragma once

#include "ui/kit/picker/floating_panel.h"
#include "ui/kit/picker/row_list.h"

#include <QPointer>

class QLineEdit;

namespace kp::ui {

class Label;

/// A field over a list that follows what is typed there. It closes on a choice, on Escape and on a click elsewhere,
/// and gives the keyboard back.
class Picker : public FloatingPanel {
    Q_OBJECT

public:
    using Search = std::function<std::vector<ListRow>(const QString& query)>;

    Picker(const QString& name, const QString& prompt, const QString& hint, Search search, QWidget* parent);

    /// `top` is the card's upper edge, in the coordinates of `anchor`.
    void open(QWidget& anchor, const QLine& top, const QString& query = {});
    void dismiss();
    /// Searches again, for when what can be found has changed.
    void refresh();
    RowList& list() const { return *m_list; }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    bool takeKey(const QKeyEvent& key);
    void choose();

    Search m_search;
    QLineEdit* m_field;
    RowList* m_list;
    Label* m_hint;
    QPointer<QWidget> m_anchor;
    QPointer<QWidget> m_formerFocus;
    QLine m_top;
};

} // namespace kp::ui
