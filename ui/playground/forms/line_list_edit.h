#pragma once

#include <QPlainTextEdit>

#include <string>
#include <vector>

namespace kp::ui {

/// A list of texts, one on each line. It grows with the list.
class LineListEdit : public QPlainTextEdit {
    Q_OBJECT

public:
    LineListEdit(const QString& name, const QString& example);

    /// Trimmed, and without blank lines.
    std::vector<std::string> items() const;
    void setItems(const std::vector<std::string>& items);

Q_SIGNALS:
    /// Not for setItems().
    void edited();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void fitHeight();

    bool m_isBeingSet = false;
};

} // namespace kp::ui
