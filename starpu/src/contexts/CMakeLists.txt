target_sources(plait-starpu PRIVATE collection.cpp context.cpp policies.cpp queries.cpp teams.cpp)
