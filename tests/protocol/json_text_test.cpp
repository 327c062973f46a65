#include "protocol/json_text.h"

#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include <random>

namespace heatline::protocol {

TEST_CASE("JSON that is written as text is what the library writes") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 300; ++round) {
    std::vector<std::string> texts(random() % 4);
    for (std::string& text : texts)
      while (random() % 4 != 0)
        text += random() % 2 == 0 ? "{[:,\"\\a"[random() % 7] : static_cast<char>(random());
    const int64_t number = round == 0 ? INT64_MIN : static_cast<int64_t>(random());

    Json expected{{"flag", round % 2 == 0}, {"number", number}, {"rows", Json::array()}};
    for (const std::string& text : texts) expected["rows"].push_back({{"text", text}});
    JsonText out;
    out.object([&] {
      out["flag"].flag(round % 2 == 0);
      out["number"].number(number);
      out["rows"].objects(texts, [&](const std::string& text) { out["text"].string(text); });
    });
    CHECK(out.text() == serialised(expected));
  }
}

}  // namespace heatline::protocol
