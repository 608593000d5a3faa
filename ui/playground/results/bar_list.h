#pragma once

#include <QWidget>

#include <span>

namespace kp::ui {

/// Named values, each with a bar as long as it is.
class BarList : public QWidget {
public:
    using Format = std::string (*)(double value);

    /// The longest bar takes the whole width, unless it is below `fullScale`.
    BarList(const QString& name, Format format, double fullScale = 0);

    void display(QStringList names, std::span<const double> values);
    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Format m_format;
    double m_fullScale;
    QStringList m_names;
    std::vector<double> m_values;
};

} // namespace kp::ui
