FROM python:3.11-slim
RUN --mount=type=bind,target=/source,rw pip install --no-cache-dir /source
RUN useradd --create-home riskscope
USER riskscope
EXPOSE 8501
CMD ["riskscope", "--server.address", "0.0.0.0", "--server.headless", "true"]
