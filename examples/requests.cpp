// Requests in C++: strings as labels, a region for each method, and work under a request that is in flight.
#include <stint/stint.h>

#include <algorithm>
#include <string>
#include <vector>

namespace shop {

STINT_BUNDLE(timer, wall_clock);

template <class Key> struct Index {
    std::vector<Key> keys;

    void update() {
        STINT_FUNCTION(timer);
        for (int i = 0; i < 20000; i++) keys.push_back(Key(i * 7919 % 1000));
        std::sort(keys.begin(), keys.end());
    }
};

} // namespace shop

int main() {
    std::vector<stint::scope<shop::timer>> in_flight;
    in_flight.reserve(6);
    for (int user = 0; user < 6; user++)
        in_flight.push_back(stint::scope<shop::timer>::async("GET /shelf/" + std::to_string(user % 2)));

    for (auto &request : in_flight) {
        {
            STINT_SCOPE_AT(shop::timer, stint_place_of(&request), "answer");
            shop::Index<int>().update();
            shop::Index<double>().update();
        }
        request.stop();
    }
}
